import { isOpaque, isPassword, isReal } from './values.js';

type Groups = Partial<Record<'value' | 'label' | 'sign' | 'quote' | 'after', string>>;

export interface Rule {
  kind: string;
  /** Every quantifier is bounded, so that scanning stays linear in the text's length. */
  pattern: RegExp;
  /** Without it, every match counts. */
  confirm?: (value: string, groups: Groups) => boolean;
}

function token(kind: string, shape: string, confirm = isReal): Rule {
  return { kind, pattern: new RegExp(`(?<![A-Za-z0-9])(?<value>${shape})`, 'g'), confirm };
}

const KNOWN_FORMATS: Rule[] = [
  {
    kind: 'a private key',
    pattern:
      /-{4} ?BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY|BEGIN PRIVATE KEY|PuTTY-User-Key-File-\d:|AGE-SECRET-KEY-1\w{50}|key-data: LS0tLS1CRUdJTi/g,
  },
  token('a Fleetmind key', 'mind_[0-9a-f]{48}'),
  token('an AWS access key id', '(?:AKIA|ASIA)[A-Z0-9]{16}\\b', () => true),
  token('a GitHub token', 'gh[pousr]_[A-Za-z0-9]{30,255}|github_pat_\\w{40,255}'),
  token('a GitLab token', 'gl(?:pat|rt|dt|ptt)-[\\w-]{20,255}'),
  token('an Anthropic key', 'sk-ant-[\\w-]{20,255}'),
  token('an OpenAI key', 'sk-(?:proj-|svcacct-|admin-)[\\w-]{20,255}|sk-[A-Za-z0-9]{20,255}'),
  token('a Slack token', 'xox[abeprs]-[A-Za-z0-9-]{10,255}|xapp-\\d-[A-Za-z0-9-]{10,255}'),
  token(
    'a webhook address',
    'hooks\\.slack\\.com/services/T\\w{5,20}/B\\w{5,20}/\\w{20,64}|discord(?:app)?\\.com/api/webhooks/\\d{10,25}/[\\w-]{40}',
  ),
  token('a Stripe key', '[sr]k_(?:live|test)_[A-Za-z0-9]{16,255}|whsec_[A-Za-z0-9]{24,255}'),
  token('a Google key', 'AIza[\\w-]{35}|GOCSPX-[\\w-]{24,64}|ya29\\.[\\w-]{40,255}'),
  token('an npm token', 'npm_[A-Za-z0-9]{36}'),
  token('a PyPI token', 'pypi-AgE[\\w-]{40,255}'),
  token('a Hugging Face token', 'hf_[A-Za-z0-9]{30,64}'),
  token('a SendGrid key', 'SG\\.[\\w-]{22}\\.[\\w-]{43}'),
  token('a Vault token', 'hv[sb]\\.[\\w-]{24,255}'),
  token('a Docker Hub token', 'dckr_pat_[\\w-]{20,255}'),
  token(
    "a service's key",
    '(?:sk-or-v1-|gsk_|xai-|dop_v1_|shp(?:at|ss)_|dapi|ATATT3|glsa_|lin_api_)[A-Za-z0-9][\\w-]{31,255}',
    isOpaque,
  ),
  token('a JSON web token', '(?<![_-])eyJ[\\w-]{8,2000}\\.eyJ[\\w-]{8,8000}\\.[\\w-]{10}'),
];

// Each look behind follows its word: before it, it would be tried at every character of a text.
const PASSWORD = 'pass(?:word|wd|phrase|(?<=_pass))|pwd';
const KEY =
  '(?:api|access|secret|private|account|signing|encryption|master)[ _-]?key|secret|token(?<!(?:page|next|idempotency|continuation|sync)[ _-]?token)|credentials?';
const QUOTE = String.raw`\\?["'\x60]`;
const SPACE = String.raw`[ \t]{0,40}`;
/** Up to the next space, quote or field. `after` shows whether a quoted value ended there, or is a sentence. */
const VALUE = String.raw`(?<quote>${QUOTE})?(?<value>(?:(?![;&,][\w ]{1,30}=)[^\s"'\x60\\]){6,256})(?=(?<after>[^]?))`;

/** A value that follows its label. */
function isLabelled(value: string, { label = '', sign, quote, after }: Groups): boolean {
  const inEnvironmentFile =
    sign === '=' && /^[A-Z_]+$/.test(label) && /^\s?$/.test(after ?? '') && !/[(.[]/.test(value);
  const bare = quote ? value : value.replace(/[.,;:)\]}]+$/, '');
  if (/pass|pwd|identified/i.test(label)) return isPassword(bare, quote ? after !== ' ' : inEnvironmentFile);
  if (label === 'SECRET' && inEnvironmentFile && /^[a-z\d]{12,}$/i.test(bare)) return isReal(bare);
  // In a link or a query string, the value ends before the rest of it.
  return isOpaque(bare.replace(/^base64:/, '').replace(/[)\]&<].*/, ''));
}

function labelled(source: string, flags = 'gi'): Rule {
  return {
    kind: 'a password or key given as a value',
    pattern: new RegExp(source, flags),
    confirm: isLabelled,
  };
}

const IN_CONTEXT: Rule[] = [
  {
    kind: 'a password in a URL',
    pattern:
      /:\/\/[^\s:/@]{0,128}:(?!\d{1,5}[/?#])(?<value>[^\s"'`]{1,128}?)@[\w[][\w.:\]-]{0,255}(?![^\s/"'`]{0,128}@)/g,
    confirm: isReal,
  },
  { kind: 'a token in a URL', pattern: /:\/\/(?<value>\w{32,128})@/g, confirm: isOpaque },
  {
    kind: 'a signed URL',
    pattern: /[?&](?:sig|X-Amz-Signature)=(?<value>[\w%+/=]{32,256})/g,
    confirm: isReal,
  },
  {
    kind: 'an authorization token',
    pattern:
      /(?:\bBearer|\bAuthorization["']?[ \t]{0,3}[:=][ \t]{0,3}["']?(?:Basic|Token))[ \t]{1,3}(?<value>[\w.~+/=-]{16,512})/gi,
    confirm: (value) => isOpaque(value) || (/^[A-Za-z]{32,}$/.test(value) && isReal(value)),
  },
  {
    kind: 'a password in a command',
    pattern:
      /\b(?:curl\b[^\n]{0,200}? (?:-u|--user) ?["']?[^\s:]{1,64}:|(?:mysql\w{0,8}|sshpass|docker login)\b[^\n]{0,200}? -p ?["']?|redis-cli\b[^\n]{0,200}? -a ["']?)(?<value>[^\s"'`]{6,128})/g,
    confirm: (value) => isPassword(value, false),
  },
  // name = value, name: value, name: Type = value, ["name"] = value, "name" => value, and "the name is value".
  labelled(
    String.raw`(?<label>${PASSWORD}|${KEY})(?:${QUOTE}\]?|\*\*|: ?(?:string|str))?(?:${SPACE}(?<sign>:=|=>|[:=])\*{0,2}|(?: (?:for|of) [\w.-]{1,40})? is)${SPACE}${VALUE}`,
  ),
  // Environment variables, whose names may go on after the telling word.
  labelled(
    String.raw`(?<label>_KEY|(?:SECRET|TOKEN)(?:_[A-Z]{1,12}){1,2})${SPACE}(?<sign>[:=])${SPACE}(?<!(?:PUBLIC|CACHE|IDEMPOTENCY)_KEY.{1,9}|_(?:ID|URL|FILE|PATH|NAME|HASH|ENV)\W{1,9})${VALUE}`,
    'g',
  ),
  // A flag, an SQL clause, an XML element, a Dockerfile's ENV, a call's first argument, and a Kubernetes variable.
  labelled(
    String.raw`(?<label>--(?:password|token|api-key)|secret_access_key|with password|identified by|ENV \w{0,40}(?:password|token|secret|key)) {1,4}${VALUE}`,
  ),
  labelled(String.raw`<(?<label>${PASSWORD}|${KEY})>(?<value>[^\s<]{6,256})<`),
  labelled(String.raw`define\(["']\w{0,40}(?<label>${PASSWORD}|${KEY})["'], ?${VALUE}`),
  labelled(String.raw`name: \w{0,40}(?<label>${PASSWORD}|${KEY})\s{1,40}value: ${VALUE}`),
];

export const RULES: readonly Rule[] = [...KNOWN_FORMATS, ...IN_CONTEXT];
