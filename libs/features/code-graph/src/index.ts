export * from './code-graph.module.js';
