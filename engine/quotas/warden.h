#pragma once

#include <thread>

namespace freshet {

class Coordinator;

/// Stops the views that outgrow the quota of their role on what other roles write, as view_to_stop() finds them.
///
/// Such a view can neither hold its writers back nor fall behind unnoticed. So it gives up its state, by a logged
/// change of the catalog, and whatever reads it, however indirectly, gets an error from then on.
class Warden {
 public:
  explicit Warden(Coordinator& coordinator);

 private:
  std::jthread thread_;
};

}  // namespace freshet
