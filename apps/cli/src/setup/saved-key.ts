// Hooks load this file, so it imports nothing but Node's own modules.
import { existsSync, readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';

export const SAVED_KEY_FILE = 'agent.json';
const DEFAULT_PORT = '7411';
const LONGEST_LABEL = 24;

export interface Server {
  url: string;
  key: string;
}

/** The agents' key, as `mind setup` saved it. */
export interface SavedKey extends Server {
  /** Set if setup made the key, and so may revoke it. */
  key_id?: string;
  /** It is for the solo server of this home, wherever that listens next. */
  local?: boolean;
  /** The name that the server gave this machine. The key speaks as `<prefix>/*`. */
  prefix?: string;
}

function lineIn(home: string, name: string): string | undefined {
  const path = join(home, name);
  return existsSync(path) ? readFileSync(path, 'utf8').trim() || undefined : undefined;
}

export function isSameServer(a: string, b: string): boolean {
  const origin = (address: string): string => new URL(address).origin.replace('//localhost', '//127.0.0.1');
  return origin(a) === origin(b);
}

/** A damaged file counts as none, and the next `mind setup` replaces it. */
export function savedKeyIn(home: string): SavedKey | undefined {
  try {
    const saved = JSON.parse(lineIn(home, SAVED_KEY_FILE) ?? '') as SavedKey;
    if (typeof saved.key !== 'string' || !URL.canParse(saved.url)) return undefined;
    return { ...saved, url: (saved.local && lineIn(home, 'url')) || saved.url };
  } catch {
    return undefined;
  }
}

/** Where calls go, and with which key. A key on this disk goes to the server that it is for, and to no other. */
export function serverFor(env: NodeJS.ProcessEnv, home: string): { url: string; key?: string } {
  const setting = (name: string): string | undefined => env[name]?.trim() || undefined;
  const saved = savedKeyIn(home);
  const localUrl = lineIn(home, 'url') ?? `http://127.0.0.1:${setting('MIND_PORT') ?? DEFAULT_PORT}`;
  if (setting('MIND_SAVED_KEY')?.toLowerCase() === 'only') return saved ?? { url: localUrl };

  const given = setting('MIND_KEY');
  const operator = setting('MIND_ADMIN_KEY') ?? lineIn(home, 'admin.key');
  const url = setting('MIND_URL') ?? (given || operator || !saved ? localUrl : saved.url);
  const own = isSameServer(url, localUrl) ? operator : undefined;
  return { url, key: given ?? own ?? (saved && isSameServer(url, saved.url) ? saved.key : undefined) };
}

/** The host's name without its domain, in characters that any name may hold. */
export function hostLabel(): string {
  const [host = ''] = hostname().toLowerCase().split('.');
  const label = host.replace(/[^a-z\d]+/g, '-').slice(0, LONGEST_LABEL);
  return label.replace(/^-|-$/g, '') || 'machine';
}

/** What a bridge puts before a slash and its checkout's name. */
export function machinePrefix(env: NodeJS.ProcessEnv, home: string): string {
  const saved = savedKeyIn(home);
  const isSameWorkspace = saved && isSameServer(saved.url, serverFor(env, home).url);
  return (isSameWorkspace && saved.prefix) || hostLabel();
}
