declare namespace math = "http://www.w3.org/2005/xpath-functions/math";
declare function local:is-prime($n as xs:integer) as xs:boolean {
  every $d in 2 to xs:integer(math:sqrt($n)) satisfies $n mod $d ne 0
};
<primes>{
  for $p in (2 to 5000)[local:is-prime(.)]
  group by $last := $p mod 10
  order by $last
  return <ending digit="{$last}" count="{count($p)}" words="{format-integer(max($p), 'w')}"/>
}</primes>
