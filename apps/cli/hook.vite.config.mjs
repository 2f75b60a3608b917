// Bundles the compiled hooks as one CommonJS file, which spares each run Node's loader of ES modules.
import { resolve } from 'node:path';
import { defineConfig } from 'vite';

const root = resolve(import.meta.dirname, '../..');

export default defineConfig({
  root,
  logLevel: 'warn',
  build: {
    ssr: resolve(root, 'dist/apps/cli/src/hooks/run.js'),
    outDir: resolve(root, 'dist/apps/cli/hook'),
    target: 'node20',
    rolldownOptions: {
      // What a hook loads in a fresh clone needs git, and none of the schemas that the same libraries hold.
      treeshake: { moduleSideEffects: false },
      output: { format: 'cjs', entryFileNames: 'run.cjs' },
    },
  },
});
