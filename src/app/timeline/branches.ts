// The store's operations on branches, for commands, which reach the store only through this layer.
export { copyDepartures, createRef, type Destination, goTo, renameBranch } from "../../store/branches.ts";
export { findRefName } from "../../store/ref-names.ts";
