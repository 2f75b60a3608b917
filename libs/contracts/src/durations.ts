const SECONDS = { s: 1, m: 60, h: 3_600, d: 86_400 };

/** The seconds in `90`, `30m`, `12h` or `7d`; undefined for anything else. */
export function secondsIn(duration: string): number | undefined {
  const [, amount, unit = 's'] = /^(\d{1,12})\s*([smhd])?$/.exec(duration.trim()) ?? [];
  return amount === undefined ? undefined : Number(amount) * SECONDS[unit as keyof typeof SECONDS];
}
