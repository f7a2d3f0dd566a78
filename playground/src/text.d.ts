/** The build loads these as text. */
declare module "*.0" {
  const text: string;
  export default text;
}
