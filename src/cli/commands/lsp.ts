export async function run(): Promise<number> {
  const { serve } = await import("../../lsp/main.ts");
  return serve();
}
