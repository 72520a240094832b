declare module "bloomfilter" {
  export class BloomFilter {
    constructor(bits: number, hashes: number);
    /** The bits that stand for a value. The array is reused by the next call. */
    locations(value: string): Uint16Array;
  }
}
