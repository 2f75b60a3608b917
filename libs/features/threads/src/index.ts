export { ThreadsModule } from './threads.module.js';
export { MAIL_SUBJECT } from './waiters.js';
