//! The built-in objects of JavaScript, as far as fixes reach for them.

use repairkit_core::semantic::Library;

#[rustfmt::skip]
pub(super) const LIBRARY: Library = Library {
    families: &[
        ("", "any unknown"),
        ("array", "Array ReadonlyArray"),
        ("map", "Map Set WeakMap WeakSet"),
    ],
    siblings: &[
        ("string", "includes startsWith endsWith, indexOf lastIndexOf search, slice substring substr, charAt charCodeAt codePointAt at, \
            trim trimStart trimEnd, toLowerCase toUpperCase, replace replaceAll, padStart padEnd, match matchAll split"),
        ("array", "push unshift concat, pop shift, slice splice, some every find filter findIndex findLast, map flatMap forEach filter, \
            indexOf lastIndexOf includes, reduce reduceRight, sort reverse, length size"),
        ("map", "get has delete, set add, keys values entries, size length"),
        ("Math", "floor ceil round trunc abs sign, min max, sqrt cbrt, log log2 log10 exp, sin cos tan"),
        ("Object", "keys values entries getOwnPropertyNames, assign create, freeze seal"),
        ("Number", "isInteger isSafeInteger isFinite isNaN, MAX_VALUE MIN_VALUE MAX_SAFE_INTEGER MIN_SAFE_INTEGER"),
        ("Promise", "all allSettled race any, resolve reject, then catch finally"),
        ("", "call apply bind, test exec, on once off, toFixed toPrecision toString, stringify parse, join resolve, dirname basename extname, \
            parseInt parseFloat Number, isNaN isFinite, encodeURI encodeURIComponent, decodeURI decodeURIComponent, setTimeout setInterval, \
            clearTimeout clearInterval, Error TypeError RangeError"),
        ("Date", "getDate getDay getUTCDate, getMonth getUTCMonth, getFullYear getYear getUTCFullYear, getHours getUTCHours, \
            getMinutes getUTCMinutes, getSeconds getMilliseconds getTime"),
    ],
    idioms: &[
        ("", "boolean", "$; $ !== undefined; $ !== null; $ != null; typeof $ === 'string'; typeof $ === 'function'; typeof $ === 'object'; \
            typeof $ === 'number'; typeof $ !== 'undefined'; Array.isArray($); $ === false; $ === true; $ === #"),
        ("number", "boolean", "$ === 0; $ > 0; $ < 0; $ > 1; $ === 1; $ === -1; isNaN($); $ < #; $ <= #"),
        ("array", "boolean", "$.length; $.length > 0; $.length === 0; $.length > 1; $.length === 1"),
        ("string", "boolean", "$ === ''; $.length; $.length === 0; $.includes(#); $.startsWith(#); $.endsWith(#)"),
        ("object", "boolean", "$.includes(#); $.indexOf(#) === -1; $.has(#); $.hasOwnProperty(#); # in $"),
        ("", "string", "String($); $.toString(); JSON.stringify($)"),
        ("", "number", "Number($); parseInt($, 10); parseFloat($); $.length"),
        ("", "", "!!$; $[0]; $(); $.bind(this); { ...$ }; [$]; Object.keys($); $[#]"),
        ("number", "number", "Math.abs($); Math.floor($); Math.ceil($); Math.round($); Math.max($, 0); Math.max(0, $); -$; $ + 1; $ - 1; $ * 2; $ / 2; \
            $ + #; $ - #; $ * #; $ / #; $ % #; # - $; Math.min($, #); Math.max($, #)"),
        ("string", "string", "$.trim(); $.toLowerCase(); $.toUpperCase(); $.slice(1); $.slice(0, -1); encodeURIComponent($); decodeURIComponent($)"),
        ("array", "array", "$.slice(); [...$]; Array.from($); $.filter(Boolean); $.reverse(); $.sort(); $.sort((a, b) => a - b); $.flat()"),
        ("", "boolean", "true; false"),
        ("", "number", "0; 1; -1"),
        ("", "string", "''"),
        ("", "array", "[]"),
        ("", "object", "null; undefined; {}"),
    ],
};
