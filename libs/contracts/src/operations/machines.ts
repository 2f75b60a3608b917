export const MACHINE_OPERATIONS = [] as const;

export const INTERNAL_MACHINE_OPERATIONS = [] as const;
