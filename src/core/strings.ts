/** For sorting, in an order that no locale changes. */
export const byCodeUnits = (a: string, b: string): number => Number(a > b) - Number(a < b);
