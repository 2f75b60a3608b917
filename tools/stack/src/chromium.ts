import { existsSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { unpackPackages } from './debian.js';
import { installed, run } from './install.js';
import { CACHE, firstOf } from './programs.js';

/** Options for Playwright's `launch`. With none, it runs the browser that it has downloaded. */
export interface Chromium {
  executablePath?: string;
  env?: NodeJS.ProcessEnv;
}

function fromDebian(): Chromium | undefined {
  const root = join(CACHE, 'chromium');
  const env = unpackPackages(root, ['chromium-headless-shell', 'fonts-liberation']);
  const executablePath = join(root, 'usr/lib/chromium/chromium-headless-shell');
  if (!env || !existsSync(executablePath)) return undefined;
  // A machine without a desktop may have no font at all.
  const fonts = join(root, 'fonts.conf');
  writeFileSync(
    fonts,
    `<fontconfig><dir>${root}/usr/share/fonts</dir><cachedir>${root}/font-cache</cachedir></fontconfig>`,
  );
  return { executablePath, env: { ...env, FONTCONFIG_FILE: fonts } };
}

function fromPlaywright(): Chromium {
  const folder = dirname(createRequire(import.meta.url).resolve('playwright-core/package.json'));
  run(process.execPath, [join(folder, 'cli.js'), 'install', '--only-shell', 'chromium']);
  return {};
}

/** The browser of the console's tests: `CHROMIUM`, one on PATH, or else one that is fetched into a cache. */
export function chromiumProgram(): Chromium {
  const [onPath] = ['chromium', 'google-chrome'].flatMap((name) => installed(name));
  const executablePath = process.env.CHROMIUM ?? onPath;
  const browser = executablePath ? { executablePath } : firstOf('Chromium', [fromDebian, fromPlaywright]);
  if (!browser)
    throw new Error("The console's tests need Chromium. Put it on PATH, or its path in CHROMIUM.");
  return browser;
}
