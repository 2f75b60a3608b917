export * from './database.js';
export * from './migration.js';
export { refuseInsideTransaction } from './transaction-guard.js';
