import * as z from "zod";

export enum Transport {
  Train = "train",
  Ferry = "ferry",
}

export const Stop = z.object({
  town: z.string().min(1).describe("The town to stay in."),
  nights: z.number().int().min(1).default(1).describe("How many nights to stay."),
  by: z.enum(Transport).optional().describe("How to get there."),
});

export type Stop = z.infer<typeof Stop>;
