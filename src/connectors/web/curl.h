#pragma once

#include <curl/curl.h>

namespace wharf::web {

/// The functions of libcurl that are in use.
struct Curl {
  decltype(&curl_easy_init) create;
  decltype(&curl_easy_cleanup) destroy;
  decltype(&curl_easy_reset) reset;
  decltype(&curl_easy_setopt) set;
  decltype(&curl_easy_perform) perform;
  decltype(&curl_easy_getinfo) get;
  decltype(&curl_slist_append) append;
  decltype(&curl_slist_free_all) free_list;
};

/// The library and those that it brings take as long to load as a small export takes to run, so it
/// is loaded on first use.
const Curl& LoadCurl();

}  // namespace wharf::web
