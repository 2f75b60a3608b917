export * from './catalogue.js';
export * from './catalogues.js';
export * from './code-store.module.js';
export * from './contents.js';
export * from './objects.js';
export * from './tree.js';
export * from './trees.js';
export * from './view-uses.js';
