export const ownZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
export const timeZones = [...new Set(["UTC", ownZone, ...Intl.supportedValuesOf("timeZone")])];
