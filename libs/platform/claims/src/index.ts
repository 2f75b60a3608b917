export * from './glob.js';
export * from './lock-books.js';
export * from './lock-books.module.js';
export * from './lock.js';
export * from './roots.js';
