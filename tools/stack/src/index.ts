export * from './child.js';
export * from './fleet.js';
export * from './servers.js';
export * from './mcp-client.js';
