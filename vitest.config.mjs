import { defineConfig } from 'vitest/config';

const source = (folder) => `${import.meta.dirname}/${folder}/src/index.ts`;

export default defineConfig({
  resolve: {
    alias: [
      { find: /^#(apps|tools)\/(.+)$/, replacement: source('$1/$2') },
      { find: /^#(client|contracts|features\/.+|platform\/.+)$/, replacement: source('libs/$1') },
    ],
  },
  // Spec files are outside tsconfig.json, where Vite would otherwise find these.
  oxc: { decorator: { legacy: true, emitDecoratorMetadata: true } },
  test: {
    include: ['{apps,libs,tools}/**/*.spec.ts'],
    globalSetup: 'tools/testing/src/global-setup.ts',
    setupFiles: 'tools/testing/src/quiet.ts',
    // Generous, because they only catch a hang: no test measures speed.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { requireAssertions: true, poll: { timeout: 90_000 } },
    maxWorkers: 2,
    // No test mocks a module, and loading them all again for each file takes minutes.
    isolate: false,
  },
});
