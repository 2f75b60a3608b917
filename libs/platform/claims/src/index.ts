export * from './lock-books.module.js';
export * from './lock.js';
export * from './lock-books.js';
