export * from './choose-model.js';
export * from './embedding-model.js';
