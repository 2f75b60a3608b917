import { workerData } from 'node:worker_threads';
import { PGlite } from '@electric-sql/pglite';
import type { EngineData } from '../engine.js';

const { dataDir, settings } = workerData as EngineData;
await (await PGlite.create({ dataDir, startParams: [...PGlite.defaultStartParams, ...settings] })).close();
