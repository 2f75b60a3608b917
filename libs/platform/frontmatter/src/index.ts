export * from './frontmatter.js';
