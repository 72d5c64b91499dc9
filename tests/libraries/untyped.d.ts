// What these hold is for the probes to find out.
interface Document { modelContext?: any }
interface Navigator { modelContext?: any; modelContextTesting?: any }

declare module "react";
declare module "react-dom";
declare module "react-dom/client";
