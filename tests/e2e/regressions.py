"""Small changes that slow a program down, each to one method of a project with three modules.

A method's body is shown before and after. It has the arguments `n`, `numbers` and `words`.
"""

THROUGH_LIBRARIES = {
    "lookUp": ("Collection<Integer> c = new HashSet<>(numbers); return count(c, n);",
               "Collection<Integer> c = new ArrayList<>(numbers); return count(c, n);"),
    "matches": ("int k = 0; for (String w : words) if (DIGITS.matcher(w).find()) k++; return k;",
                'int k = 0; for (String w : words) if (Pattern.compile("[0-9]+").matcher(w).find())'
                " k++; return k;"),
    "logs": ('for (String w : words) LOG.fine("seen"); return 0;',
             'for (String w : words) LOG.fine(String.format("seen %s", w)); return 0;'),
    "joins": ("var b = new StringBuilder(); for (String w : words) b.append(w); return b.length();",
              'String s = ""; for (String w : words) s = new StringBuilder(s).append(w).toString();'
              " return s.length();"),
    "walks": ("var l = new ArrayList<>(numbers); int k = 0;"
              " for (int i = 0; i < n; i++) k += l.get(i); return k;",
              "var l = new LinkedList<>(numbers); int k = 0;"
              " for (int i = 0; i < n; i++) k += l.get(i); return k;"),
    "least": ("return Collections.min(numbers);",
              "return numbers.stream().sorted().findFirst().get();"),
    "replaces": ("int k = 0; for (String w : words) k += w.replace('a', 'b').length(); return k;",
                 'int k = 0; for (String w : words) k += w.replaceAll("a", "b").length();'
                 " return k;"),
    "sums": ("long k = 0; for (int x : numbers) k += x; return (int) k;",
             "var k = BigDecimal.ZERO; for (int x : numbers) k = k.add(new BigDecimal(\"\" + x));"
             " return k.intValue();"),
    "pads": ("int k = 0; for (String w : words) k += Text.pad(w, 8).length(); return k;",
             "int k = 0; for (String w : words) k += Text.pad(w, 80).length(); return k;"),
    "visits": ("return Text.each(words, w -> w.length());",
               "return Text.each(words, w -> w.toUpperCase().split(\"[AB]\").length);"),
}

IN_OWN_CODE = {
    "pairs": ("int k = 0; for (int i = 0; i < n; i++) k += i; return k;",
              "int k = 0; for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) k++; return k;"),
    "leaves": ("for (int i = 0; i < n; i++) if (i > 3) return i; return 0;",
               "int k = 0; for (int i = 0; i < n; i++) if (i > 3 && k == 0) k = i; return k;"),
    "primes": ("int k = 0; for (int d = 2; d * d <= 10007; d++) k += 10007 % d; return k;",
               "int k = 0; for (int d = 2; d < 10007; d++) k += 10007 % d; return k;"),
    "copies": ("int[] a = new int[n]; for (int i = 0; i < n; i++) a[i] = i; return a.length;",
               "int[] a = {}; for (int i = 0; i < n; i++) { int[] b = new int[i + 1];"
               " for (int j = 0; j < i; j++) b[j] = a[j]; a = b; } return a.length;"),
    "twice": ("int k = 0; for (int i = 0; i < n; i++) k ^= i; return k;",
              "int k = 0; for (int i = 0; i < 2 * n; i++) k ^= i; return k;"),
    "recurses": ("return n < 2 ? n : recurses(n / 2, numbers, words) + 1;",
                 "return n < 2 ? n : recurses(n / 2, numbers, words)"
                 " + recurses(n / 2, numbers, words);"),
    "hoists": ("int m = n * 3 + 1, k = 0; for (int i = 0; i < n; i++) k += m; return k;",
               "int k = 0; for (int i = 0; i < n; i++) k += n * 3 + 1; return k;"),
    "searches": ("int k = 0; for (int s = n; s > 0; s /= 2) k++; return k;",
                 "int k = 0; for (int s = n; s > 0; s--) k++; return k;"),
    "checks": ("int k = 0; for (int i = 0; i < n; i++) k++; return k;",
               "int k = 0; for (int i = 0; i < n; i++) if (i >= 0 && i < n) k++; return k;"),
    "powers": ("return 1 << n % 30;", "int k = 1; for (int i = 0; i < n; i++) k *= 2; return k;"),
}

REGRESSIONS = THROUGH_LIBRARIES | IN_OWN_CODE
