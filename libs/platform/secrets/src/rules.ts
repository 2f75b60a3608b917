export interface Rule {
  kind: string;
  /** Every quantifier before a literal is bounded, so that scanning stays linear in the text's length. */
  pattern: RegExp;
  /** Tells a real value from a placeholder or a piece of code. Without it, every match counts. */
  confirm?: (value: string, match: RegExpExecArray) => boolean;
}

const PLACEHOLDER =
  /^[$<{%[(*]|\$\{|\{\{|\.\.\.|…|\*\*\*|x{4}|example|placeholder|redacted|change[-_]?me|^(?:your|my|some|the|dummy|fake|sample)[-_]|[-_]here$/i;
const STAND_IN =
  /^(?:pass(?:word|wd)?|pwd?|secret|token|postgres|user(?:name)?|root|admin|guest|test|none|null|undefined|true|false)$/i;
/** A member access, a call, a generic type, a path, an address, an environment variable or a reference to one. */
const CODE =
  /^[A-Za-z_$][\w$]*(?:(?:\??\.|::|->)[A-Za-z_$][\w$]*)+!?$|^[\w$.:]+[(<[]|^(?:\.{0,2}|~)\/[\w.-]+(?:\/[\w.-]+)*$|^[a-z+]+:\/\/|^[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$|^(?:env|vault|arn|file|command):/;
/** Words joined as in an identifier or a path, with at most a short number at the end of each. */
const WORDS = /^(?:[a-z]{1,20}\d{0,3}|\d{1,4})(?:[-_/.](?:[a-z]{1,20}\d{0,3}|\d{1,4}))+$/i;

function isReal(value: string): boolean {
  return !PLACEHOLDER.test(value) && !STAND_IN.test(value) && new Set(value).size > 3;
}

/** Random text has digits or keeps changing case; names made of words do neither. */
function isOpaque(value: string): boolean {
  const caseChanges = value.match(/[a-z][A-Z]/g)?.length ?? 0;
  const scrambled = /\d/.test(value)
    ? !WORDS.test(value)
    : caseChanges > value.length / 5 && value.length >= 20;
  return isReal(value) && scrambled;
}

function isAssignedSecret(value: string, { groups }: RegExpExecArray): boolean {
  const bare = value.replace(/[.,;:)\]}]+$/, '');
  if (!isReal(bare) || CODE.test(bare)) return false;
  if (!/pass|pwd/i.test(groups?.label ?? '')) return bare.length >= 16 && isOpaque(bare);
  // People choose passwords, so they need not look random. Unquoted, a plain word is prose or a type.
  if (groups?.quote)
    return bare.length >= 6 && !/^[\w-]*password$|^(?:string|required|optional)$/i.test(bare);
  const inEnvironmentFile = groups?.sign === '=' && /^[A-Z_]+$/.test(groups.label ?? '');
  return (
    bare.length >= 6 &&
    (inEnvironmentFile || /[\d!@#$%^&*]/.test(bare)) &&
    !/^(?:argon2|pbkdf2|sha-?\d|base64|uint\d|\d{1,3}-[a-z]+$)/i.test(bare)
  );
}

function token(kind: string, shape: string, confirm = isReal): Rule {
  return { kind, pattern: new RegExp(`(?<![A-Za-z0-9])(?<value>${shape})`, 'g'), confirm };
}

export const RULES: readonly Rule[] = [
  {
    kind: 'a private key',
    pattern:
      /-{4,5} ?BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY|BEGIN (?:[A-Z0-9]{2,9} )?PRIVATE KEY|PuTTY-User-Key-File-\d:/g,
  },
  token('a Fleetmind key', 'mind_[0-9a-f]{48}'),
  token('an AWS access key id', '(?:AKIA|ASIA)[A-Z0-9]{16}\\b', () => true),
  token('a GitHub token', 'gh[pousr]_[A-Za-z0-9]{30,255}|github_pat_\\w{40,255}'),
  token('a GitLab token', 'gl(?:pat|rt|dt|ptt)-[\\w-]{20,255}'),
  token('an Anthropic key', 'sk-ant-[\\w-]{20,255}'),
  token('an OpenAI key', 'sk-(?:proj-|svcacct-|admin-)[\\w-]{20,255}|sk-[A-Za-z0-9]{20,255}'),
  token('a Slack token', 'xox[abeprs]-[A-Za-z0-9-]{10,255}|xapp-\\d-[A-Za-z0-9-]{10,255}'),
  token('a Slack webhook', 'hooks\\.slack\\.com/services/T\\w{5,20}/B\\w{5,20}/\\w{20,64}'),
  token('a Stripe key', '[sr]k_(?:live|test)_[A-Za-z0-9]{16,255}|whsec_[A-Za-z0-9]{24,255}'),
  token('a Google key', 'AIza[\\w-]{35}|GOCSPX-[\\w-]{24,64}|ya29\\.[\\w-]{40,255}'),
  token('an npm token', 'npm_[A-Za-z0-9]{36}'),
  token('a PyPI token', 'pypi-AgE[\\w-]{40,255}'),
  token('a Hugging Face token', 'hf_[A-Za-z0-9]{30,64}'),
  token('a SendGrid key', 'SG\\.[\\w-]{22}\\.[\\w-]{43}'),
  token('a Vault token', 'hv[sb]\\.[\\w-]{24,255}'),
  token('a Docker Hub token', 'dckr_pat_[\\w-]{20,255}'),
  token('a JSON web token', '(?<![_-])eyJ[\\w-]{8,2000}\\.eyJ[\\w-]{8,8000}\\.[\\w-]{10}'),
  {
    kind: 'a password in a URL',
    pattern: /:\/\/[^\s:/@]{0,128}:(?<value>[^\s/@]{1,256})@[\w[]/g,
    confirm: isReal,
  },
  {
    kind: 'an authorization token',
    pattern:
      /(?:\bBearer|\bAuthorization["']?[ \t]{0,3}[:=][ \t]{0,3}["']?(?:Basic|Token))[ \t]{1,3}(?<value>[\w.~+/=-]{16,512})/gi,
    confirm: (value) =>
      !CODE.test(value) && isReal(value) && (isOpaque(value) || /^[A-Za-z]{32,}$/.test(value)),
  },
  {
    kind: 'a password or key given as a value',
    pattern:
      /(?<label>pass(?:word|wd|phrase)|pwd|secret|token|credentials?|(?:api|access|secret|private|account|signing|encryption)[ _-]?key)["'`*]{0,2}(?:[ \t]{0,40}(?<sign>:=|=>|[:=])\*{0,2}| is)[ \t]{0,8}(?<quote>["'`]?)(?<value>[^\s"'`]{6,256})/gi,
    confirm: isAssignedSecret,
  },
];
