/** Words of a question that say nothing about its answer. Left out only when the query as typed finds nothing. */
export const STOP_WORDS: ReadonlySet<string> = new Set(
  `a about am an and any are as at be by can could did do does for from had has have he her his how i if in is it its
  me my near not of on or our she should so that the their them there they this to was we were what when where which
  who why will with would you your
  的 了 是 在 和 吗 呢 我 我的 你 什么 怎么 哪里 多少
  の は が を に で と も か へ です ます どこ いつ 何`.split(/\s+/),
);
