//! The classes of `java.lang` and `java.util`, as far as fixes reach for them.

use repairkit_core::semantic::Library;

#[rustfmt::skip]
pub(crate) const LIBRARY: Library = Library {
    families: &[
        ("", "Object T E K V"),
        ("number", "int long short byte float double Integer Long Short Float Double"),
        ("boolean", "boolean Boolean"),
        ("char", "char Character"),
        ("string", "String CharSequence"),
        ("list", "List ArrayList LinkedList Collection Set HashSet TreeSet LinkedHashSet Queue Deque ArrayDeque PriorityQueue Stack Vector"),
        ("map", "Map HashMap TreeMap LinkedHashMap ConcurrentMap ConcurrentHashMap"),
    ],
    siblings: &[
        ("string", "equals equalsIgnoreCase contains startsWith endsWith matches, indexOf lastIndexOf, compareTo compareToIgnoreCase, \
            isEmpty isBlank, trim strip toLowerCase toUpperCase, replace replaceAll replaceFirst, charAt codePointAt substring"),
        ("list", "add addAll remove removeAll retainAll contains containsAll, add addFirst addLast push offer, add set, get remove, \
            peek poll pop remove, getFirst getLast removeFirst removeLast, peekFirst peekLast pollFirst pollLast, first last, floor ceiling lower higher"),
        ("map", "containsKey containsValue, get remove, put putIfAbsent replace getOrDefault, keySet values entrySet, computeIfAbsent computeIfPresent compute"),
        ("Math", "floor ceil round rint abs signum, min max, floorDiv floorMod, sqrt cbrt, log log10 log1p exp, sin cos tan, toRadians toDegrees"),
        ("Character", "isDigit isLetter isLetterOrDigit isUpperCase isLowerCase isWhitespace, toUpperCase toLowerCase"),
        ("BigDecimal", "add subtract multiply divide remainder mod, negate abs"),
        ("Buffer", "position limit remaining capacity, flip clear rewind compact"),
        ("", "MAX_VALUE MIN_VALUE, POSITIVE_INFINITY NEGATIVE_INFINITY NaN, isNaN isInfinite isFinite, intValue longValue floatValue doubleValue, \
            getKey getValue, isPresent isEmpty, of ofNullable, anyMatch allMatch noneMatch, takeWhile dropWhile filter, skip limit, \
            naturalOrder reverseOrder, isBefore isAfter isEqual, before after, getAndIncrement incrementAndGet decrementAndGet getAndDecrement, \
            currentTimeMillis nanoTime, toMillis toNanos toSeconds, getName getSimpleName getCanonicalName, getPath getRawPath getAbsolutePath, \
            notify notifyAll, mkdir mkdirs, length size, append insert, HashMap LinkedHashMap TreeMap, HashSet LinkedHashSet TreeSet"),
    ],
    idioms: &[
        ("boolean", "boolean", "$"),
        ("object", "boolean", "$ != null; $.equals(#); $ == #"),
        ("number", "boolean", "$ == 0; $ > 0; $ < 0; $ > 1; $ == 1; $ == -1; $ % 2 == 0; Double.isNaN($); Double.isInfinite($); $ == #; $ < #; $ <= #"),
        ("char", "boolean", "$ == #; Character.isDigit($); Character.isLetter($); Character.isWhitespace($); Character.isUpperCase($)"),
        ("string", "boolean", "$.isEmpty(); $.length() > 0; $.length() == 0; $.length() > 1; $.contains(#); $.startsWith(#); $.endsWith(#)"),
        ("list", "boolean", "$.isEmpty(); $.size() > 0; $.size() > 1; $.contains(#)"),
        ("map", "boolean", "$.isEmpty(); $.containsKey(#)"),
        ("array", "boolean", "$.length == 0; $.length > 0; $.length > 1"),
        ("", "string", "String.valueOf($)"),
        ("object", "string", "$.toString()"),
        ("number", "number", "(long) $; (double) $; (int) $; $ & 0xFF; Math.abs($); Math.floor($); Math.ceil($); Math.round($); Math.max($, 0); Math.max(0, $); \
            -$; $ + 1; $ - 1; $ * 2; $ / 2; $ + #; $ - #; $ * #; $ / #; $ % #; # - $; Math.min($, #); Math.max($, #)"),
        ("char", "char", "Character.toLowerCase($); Character.toUpperCase($)"),
        ("string", "string", "$.trim(); $.toLowerCase(); $.toUpperCase(); $.substring(1)"),
        ("string", "number", "$.length()"),
        ("list", "list", "new ArrayList<>($)"),
        ("list", "number", "$.size()"),
        ("list", "", "$.get(#)"),
        ("map", "", "$.get(#)"),
        ("array", "array", "$.clone()"),
        ("array", "number", "$.length"),
        ("array", "", "$[#]"),
        ("", "boolean", "true; false"),
        ("", "number", "0; 1; -1"),
        ("", "string", "\"\""),
        ("", "object", "null"),
    ],
};
