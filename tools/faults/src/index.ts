export { wipePage } from './disk/pages.js';
