// Whether a value that stands where a secret could is one, and not a placeholder, a pointer, code or prose.

const PLACEHOLDER =
  /^(?:[<{[(*]|%\w*[%(]|%s$|\$[{(]|\$[A-Za-z_]+$|\$[A-Z_][A-Z\d_]*$|(?:your|my|some|the|dummy|fake|sample)[-_])|\$\{|\{\{|\.\.\.|…|\*\*\*|x{4}|example|placeholder|redacted|change[-_]?me|[-_]here$/i;
const STAND_IN =
  /^(?:pass(?:word|wd)?|pwd?|secret|token|postgres|user(?:name)?|root|admin|guest|test|none|null|undefined|true|false|string|required|optional|hashed|!vault)$/i;
/** An environment variable, a path, an address, a ticket or the name of an algorithm. */
const POINTER =
  /^[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$|^(?:\.{0,2}|~)\/[\w.@-]+(?:\/[\w.@-]+)*$|^(?:projects|secrets?)\/|^[a-z+]+:\/\/|^(?:env|vault|arn|file|command):|^[A-Z]{2,10}-\d{1,6}$|^(?:[Aa]rgon2\w*|[Bb]crypt|scrypt|pbkdf2|sha-?\d+|base64|uint\d+|1Password|\d{1,3}-[a-z]+)$/;
/** A member access, a call, an index, a generic or a reference type. */
const CODE =
  /^(?:[a-z_$][\w$]*|[A-Z][A-Za-z]*(?=\W+\D+$))(?:(?:\??\.|::|->)[A-Za-z_$][\w$]*)+!?$|^[\w$.:?]+[(<[]|^&[A-Za-z]+$|^[A-Za-z]+\$\d*$/;
/** Words and short numbers, joined as in an identifier or a path. */
const WORDS = /^(?:[a-z]{1,20}\d{0,3}|\d{1,4})(?:[-_/.](?:[a-z]{1,20}\d{0,3}|\d{1,4}))+$/i;

export function isReal(value: string): boolean {
  return !PLACEHOLDER.test(value) && !STAND_IN.test(value) && !POINTER.test(value) && new Set(value).size > 3;
}

/** Random text has digits or keeps changing case; names made of words do neither. */
export function isOpaque(value: string): boolean {
  const caseChanges = value.match(/[a-z][A-Z]/g)?.length ?? 0;
  const scrambled = /\d/.test(value)
    ? !WORDS.test(value)
    : caseChanges > value.length / 5 && value.length >= 20;
  return value.length >= 16 && scrambled && isReal(value) && !CODE.test(value);
}

/** People choose passwords, so they need not look random. Unquoted, though, a plain word is prose or a type. */
export function isPassword(value: string, literal: boolean): boolean {
  if (value.length < 6 || !isReal(value)) return false;
  if (literal) return !/^[\w-]*password$/i.test(value);
  return /[\d!@#$%^&*]/.test(value) && !CODE.test(value);
}
