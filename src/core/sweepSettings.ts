export const sweepSettings = {};
