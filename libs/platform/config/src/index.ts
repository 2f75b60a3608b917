export * from './config.js';
export * from './home.js';
export * from './flush.js';
