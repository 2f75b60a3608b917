import { endOfRun, lineBefore, matchAt, type Rule, type Secret } from './rule.js';
import { isOpaque, isPlaceholder, isReal, isScrambled } from './values.js';

/** A rule for a value that a pattern's only group matches, at the end of that pattern. */
function following(kind: string, anchor: RegExp, pattern: RegExp, confirm: (value: string) => boolean): Rule {
  return {
    anchor,
    read(text, at) {
      const [whole, value] = matchAt(pattern, text, at) ?? [];
      if (whole === undefined || value === undefined || !confirm(value)) return [];
      return [{ kind, start: at + whole.length - value.length, end: at + whole.length }];
    },
  };
}

const USER = /:\/\/[^\s:/"'`]{0,128}:(?!\d{1,5}(?:[/?#,;)]|$))/y;
const AFTER_USER = /(?:(?!:\/\/)[^\s"'`]){1,1024}/y;
const USER_ALONE = /:\/\/(\w{32,128})(?:@|:(?:x-oauth-basic)?@)/y;
const NAME_OF_SECRET =
  /^(?:auth|access|api|app|client|db|user|your)[-_]?(?:token|key|secret|pass(?:word)?)$/i;
const THIS_MACHINE = /^(?:localhost|127\.0\.0\.1|host(?:name)?)(?![\w.-])/;

/** A password may hold `@` or `/` unescaped, so it ends at the last `@` before the path. */
function passwordInUrl(text: string, at: number): Secret[] {
  const begun = matchAt(USER, text, at)?.[0];
  if (begun === undefined) return [];
  const start = at + begun.length;
  const rest = matchAt(AFTER_USER, text, start)?.[0] ?? '';
  const [, password, host = ''] = /^([^@]+(?:@[^@/?,]*(?=@))*)@([\p{L}\w[${%<].*)/u.exec(rest) ?? [];
  if (!password || password.endsWith('/') || !isReal(password)) return [];
  const isForTrying = THIS_MACHINE.test(host) && /^[a-z]{1,12}$/.test(password);
  if (isForTrying || NAME_OF_SECRET.test(password)) return [];
  return [{ kind: 'a password in a URL', start, end: start + password.length }];
}

const IN_URLS: Rule = {
  anchor: /:\/\//g,
  read(text, at) {
    const token = matchAt(USER_ALONE, text, at)?.[1];
    if (!token || !isOpaque(token)) return passwordInUrl(text, at);
    return [{ kind: 'a token in a URL', start: at + 3, end: at + 3 + token.length }];
  },
};

/** Each flag that takes a password, with the programs for which it does. */
const PASSWORD_FLAGS: [flag: RegExp, program: RegExp][] = [
  [/ (?:-u|--user) ?["']?[^\s:]{1,64}:/y, /\bcurl\b/],
  [/ -p["']?(?=\S)/y, /\b(?:mysql\w{0,8}|mariadb)\b/],
  [/ -p ?["']?/y, /\b(?:sshpass|(?:docker|podman) login|mongo(?:sh|dump|restore)?(?= -))\b/],
  [/ -a ["']?/y, /\bredis-cli\b/],
];
const ARGUMENT = /[^\s"'`\\]{6,1024}/y;

const IN_COMMANDS: Rule = {
  anchor: / -(?:[upa]|-user)/g,
  read(text, at) {
    for (const [flag, program] of PASSWORD_FLAGS) {
      const start = endOfRun(flag, text, at);
      if (start === at || !program.test(lineBefore(text, at + 2, 200))) continue;
      const value = matchAt(ARGUMENT, text, start)?.[0] ?? '';
      const isPort = /^[\d.]+:[\d:]+$/.test(value);
      if (!isPort && isReal(value) && isScrambled(value))
        return [{ kind: 'a password in a command', start, end: start + value.length }];
    }
    return [];
  },
};

export const IN_CONTEXT: Rule[] = [
  following(
    'an AWS access key id',
    /A[KS]IA/g,
    /(?:(?<![A-Za-z0-9])|(?<=\\[nrt]|%20|%3D))(A[KS]IA[A-Z0-9]{16})(?![A-Za-z0-9])/y,
    (id) => !id.includes('XXXXXXXX'),
  ),
  following(
    'a JSON web token',
    /eyJ/g,
    /(?:(?<![\w-])|(?<=\\[nrt]|%20|%3D))(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{10,})/y,
    (token) => !isPlaceholder(token.slice(token.lastIndexOf('.') + 1)),
  ),
  following(
    'a webhook address',
    /hooks\.slack\.com\/|\/api\/webhooks\//g,
    /(?:hooks\.slack\.com\/\w{5,10}\/T\w{5,20}\/\w{5,20}\/|(?<=discord(?:app)?\.com)\/api\/webhooks\/\d{10,25}\/)([\w/-]{20,256})/y,
    isOpaque,
  ),
  IN_URLS,
  following(
    'a signed URL',
    /[?&](?:sig|X-Amz-Signature|X-Goog-Signature)=/g,
    /[^=]+=([\w%+/=]{32,1024})/y,
    isReal,
  ),
  following(
    'an authorization token',
    /Bearer|Authorization/gi,
    /(?:Bearer|Authorization["'\]]{0,2} {0,3}[:=,][ \t]{0,3}["'`]?(?:Basic|Token))[ \t]{1,3}([\w.~+/=-]{16,8192})/iy,
    isOpaque,
  ),
  IN_COMMANDS,
];
