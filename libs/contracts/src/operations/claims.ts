export const CLAIM_OPERATIONS = [] as const;

export const INTERNAL_CLAIM_OPERATIONS = [] as const;
