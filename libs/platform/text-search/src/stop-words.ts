/** English words that carry a question's grammar and not its subject. */
export const STOP_WORDS: ReadonlySet<string> = new Set(
  `a about also am an and any are as at be been being but by can could did do does doing for from had has have
   having he her hers him his how i if in into is it its me might my of on or our ours shall she should so some
   such than that the their theirs them then there these they this those to us was we were what when where which
   who whom whose why will with would you your yours`.split(/\s+/),
);
