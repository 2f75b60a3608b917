export const REPOSITORY_OPERATIONS = [] as const;

export const INTERNAL_REPOSITORY_OPERATIONS = [] as const;
