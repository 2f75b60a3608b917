import type { DomainEvent } from '#contracts';

type Notice = Extract<DomainEvent, { type: 'notice.raised' }>;

/** Of an erasure: the ids whose notices it withdrew. */
export interface Withdrawn {
  withdrawn: string[];
}

export function noticeStream(about: string): string {
  return `notices/${about}`;
}

/** Word for an agent, which the threads service turns into a message. */
export function noticeEvent(project: string | null, data: Notice['data'], text: Notice['text']): DomainEvent {
  const envelope = { stream: noticeStream(data.about), project, subjects: [data.about] };
  return { type: 'notice.raised', ...envelope, audience: `agent:${data.to}`, data, text };
}

/** Has the threads service erase the message that the last notice about something became. */
export function withdrawalEvent(project: string | null, about: string): DomainEvent {
  const envelope = { stream: noticeStream(about), project, subjects: [] };
  return { type: 'notice.withdrawn', ...envelope, audience: 'admins', data: { about }, text: null };
}
