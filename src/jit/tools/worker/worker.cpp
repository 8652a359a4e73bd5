#include "jit/tools/worker/worker.hpp"

#include <sys/mman.h>
#include <sys/wait.h>

#include <cstring>

#include "jit/tools/worker/spawn.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {

worker::worker(std::string own_purpose)
    : purpose(std::move(own_purpose)),
      output_(above_standard(memfd_create("echelon-worker-output", MFD_CLOEXEC))) {
  {
    int ends[2];
    if (output_.get() < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
      throw_errno("its input and output");
    socket_.emplace(above_standard(ends[0]));
    const descriptor theirs(above_standard(ends[1]));
    spawn_worker(theirs.get(), output_.get());
  }
  if (call("getppid") == owner_) adopted_ = call("getpid");
}

worker::~worker() {
  // A forked child only lets go of its parent's worker.
  if (owner_ != getpid()) return;
  interrupt();
  if (adopted_ != 0) TEMP_FAILURE_RETRY(waitpid(adopted_, nullptr, 0));
}

void worker::interrupt() const {
  if (socket_) shutdown(socket_->get(), SHUT_RDWR);
}

int worker::call(const char* function, tool_arguments arguments) {
  worker_call message{};
  std::string_view(function).copy(message.function, sizeof message.function - 1);
  std::string sent(sizeof message, '\0');
  for (std::size_t at = 0; const tool_argument& argument : arguments) {
    const std::size_t before = sent.size();
    if (argument.how == passing::texts) {
      for (const char* text :
           std::span(static_cast<const char**>(argument.address), argument.count))
        sent.append(text).push_back('\0');
    } else if (argument.count != 0) {
      sent.append(static_cast<const char*>(argument.address), argument.count);
    }
    message.how[at] = argument.how;
    message.values[at++] = argument.how == passing::word ? argument.word : sent.size() - before;
  }
  std::memcpy(sent.data(), &message, sizeof message);

  const int socket = socket_ ? socket_->get() : -1;
  int result = 0;
  require(send_all(socket, sent.data(), sent.size()) &&
          receive_all(socket, &result, sizeof result));
  for (const tool_argument& argument : arguments) {
    if (argument.how == passing::changed_bytes) {
      require(receive_all(socket, argument.address, argument.count));
    } else if (std::uint64_t size = 0; argument.how == passing::returned_text) {
      require(receive_all(socket, &size, sizeof size));
      returned_text_.resize(size);
      require(receive_all(socket, returned_text_.data(), size));
      *static_cast<const char**>(argument.address) = returned_text_.c_str();
    }
  }
  return result;
}

std::string worker::take_output() {
  std::string text;
  char part[4096];
  for (ssize_t got = 0; (got = pread(output_.get(), part, sizeof part, output_taken_)) > 0;
       output_taken_ += got)
    text.append(part, static_cast<std::size_t>(got));
  return text;
}

void worker::require(bool is_there) {
  if (is_there) return;
  const std::string last_words = take_output();
  throw worker_lost(last_words.empty()
                        ? "the worker process was killed, as happens when memory runs out"
                        : concat("the worker process ended. ", trim(last_words)));
}

}  // namespace echelon::ECHELON_DETAIL
