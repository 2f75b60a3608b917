import { Repositories } from './repositories.js';
import { RepositoryHandlers } from './repository.handlers.js';
import { ServerFolders } from './server-folders.js';

export const REPOSITORY_PROVIDERS = [Repositories, RepositoryHandlers, ServerFolders];
