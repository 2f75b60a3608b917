export const PRESENCE_OPERATIONS = [] as const;

export const INTERNAL_PRESENCE_OPERATIONS = [] as const;
