export * from './callers.js';
export * from './limits.js';
export * from './stalls/shapes.js';
