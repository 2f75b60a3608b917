export * from './readiness.js';
export * from './run-services.js';
export * from './storage-health.js';
