fn main() {
    std::fs::write("ui/src/generated/protocol.ts", protocol::typescript()).unwrap();
}
