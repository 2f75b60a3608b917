import { workerData } from 'node:worker_threads';
import { PGlite, type PGliteOptions } from '@electric-sql/pglite';

await (await PGlite.create(workerData as PGliteOptions)).close();
