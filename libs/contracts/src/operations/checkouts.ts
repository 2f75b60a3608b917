export const CHECKOUT_OPERATIONS = [] as const;

export const INTERNAL_CHECKOUT_OPERATIONS = [] as const;
