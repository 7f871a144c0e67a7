#pragma once

#include <chrono>
#include <stop_token>

namespace wharf {

/// How long a wait may go without looking for a stop request.
constexpr std::chrono::milliseconds kCancelPollInterval{50};

/// Makes Ctrl-C, SIGTERM and SIGHUP ask the run to stop, so that it can roll back.
void StopOnSignals();

/// As those signals do.
void RequestStop();

/// Asks the run to stop once `duration` has passed.
void StopAfter(std::chrono::milliseconds duration);

/// Makes `token` count as a stop request on the calling thread, too.
void StopThisThreadOn(std::stop_token token);

bool StopRequested();

/// Throws `Code::kCancelled` or `Code::kTimeout` once a stop has been asked for.
void ThrowIfStopRequested();

/// Waits that long, unless a stop is asked for, and then throws as above.
void Pause(std::chrono::steady_clock::duration time);

/// Waits up to `kCancelPollInterval` for poll(2) `events` on `fd`. Returns the events that came.
int PollBriefly(int fd, int events);

}  // namespace wharf
