export const remoteSettings = {};
