export * from './loops.js';
export { pace } from './slices.js';
