import {
  expectDependencies,
  expectDependents,
  files,
  ingest,
  lines,
  type Shape,
  type Texts,
  times,
} from './shape.js';

const NAMES = 200;

/** How a language re-exports whole modules. Module `i` defines some functions, and `main` calls them all through `m0`. */
interface Dialect {
  name: string;
  module(i: number, sources: number[], functions: string[]): [path: string, text: string];
  rest(modules: number, functions: string[]): Texts;
}

function each<Item>(items: Item[], write: (item: Item) => string): string {
  return items.map((item) => `${write(item)}\n`).join('');
}

const DIALECTS: Dialect[] = [
  {
    name: 'ts',
    module: (i, sources, functions) => [
      `m${i}.ts`,
      each(sources, (source) => `export * from './m${source}';`) +
        each(functions, (name) => `export function ${name}() {}`),
    ],
    rest: (_, functions) => ({
      'use.ts': `import { ${functions.join()} } from './m0';\nfunction main() {\n${each(functions, (name) => `${name}();`)}}`,
    }),
  },
  {
    name: 'python',
    module: (i, sources, functions) => [
      `m${i}.py`,
      each(sources, (source) => `from m${source} import *`) +
        each(functions, (name) => `def ${name}(): print()`),
    ],
    rest: (_, functions) => ({
      'use.py': `from m0 import *\ndef main():\n${each(functions, (name) => `  ${name}()`)}`,
    }),
  },
  {
    name: 'rust',
    module: (i, sources, functions) => [
      `src/m${i}.rs`,
      each(sources, (source) => `pub use crate::m${source}::*;`) +
        each(functions, (name) => `pub fn ${name}() {}`),
    ],
    rest: (modules, functions) => ({
      'src/main.rs': `${lines(modules, (i) => `mod m${i};`)}use m0::*;\nfn main() {\n${each(functions, (name) => `${name}();`)}}`,
    }),
  },
];

const LAYOUTS = [
  {
    name: 'cycles',
    unit: 'modules that all re-export each other',
    usualSize: 11,
    sourcesOf: (i: number, size: number) => times(size, (other) => other).filter((other) => other !== i),
  },
  {
    name: 'chain',
    unit: 'modules that each re-export the next',
    usualSize: 200,
    sourcesOf: (i: number, size: number) => (i + 1 < size ? [i + 1] : []),
  },
  {
    name: 'barrel',
    unit: 'modules that one re-exports',
    usualSize: 300,
    sourcesOf: (i: number, size: number) => (i === 0 ? times(size - 1, (other) => other + 1) : []),
  },
];

export const REEXPORT_SHAPES: Shape[] = DIALECTS.flatMap((dialect) =>
  LAYOUTS.map(({ name, unit, usualSize, sourcesOf }): Shape => ({
    name: `${dialect.name}-${name}`,
    unit,
    usualSize,
    async run(ask, size) {
      const functions = times(Math.max(NAMES, size), (i) => `f${i}`);
      const definedIn = (module: number): string[] => functions.filter((_, i) => i % size === module);
      await ingest(ask, {
        ...files(size, (i) => dialect.module(i, sourcesOf(i, size), definedIn(i))),
        ...dialect.rest(size, functions),
      });
      await expectDependencies(ask, 'main', functions.length);
      await expectDependents(ask, `f${size - 1}`, 1);
    },
  })),
);
