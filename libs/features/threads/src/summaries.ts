import type { MessageHeader, ThreadSummary } from '#contracts';
import type { MailRow } from './mailboxes.js';
import type { MessageRow, ThreadRow } from './thread-tables.js';

const STALE_MS = 7 * 86_400_000;

export function summaryOf(row: ThreadRow): ThreadSummary {
  const { id, subject, path, project, members, creator, posted_at } = row;
  return {
    id,
    subject,
    path,
    project,
    members,
    creator,
    active: !row.archived,
    stale: Date.now() - posted_at.getTime() > STALE_MS,
    messages: row.last_seq,
    created_at: row.created_at.toISOString(),
    last_activity: posted_at.toISOString(),
  };
}

export function headerOf({
  id,
  thread,
  author,
  subject,
  seq,
  at,
  body_len,
  tags,
  reply_to,
  sent_to,
}: MessageRow & Partial<MailRow>): MessageHeader {
  const age_secs = Math.max(0, Math.floor((Date.now() - at.getTime()) / 1_000));
  return {
    id,
    thread,
    from: author,
    to: sent_to ?? undefined,
    subject,
    seq,
    age_secs,
    body_len,
    tags: tags.length > 0 ? tags : undefined,
    reply_to: reply_to ?? undefined,
    // No post is without a subject.
    erased: subject === '' || undefined,
  };
}
