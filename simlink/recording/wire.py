"""The envelope round each message, and the acknowledgement that answers it.

A source's DEALER socket sends envelope and message as one frame. The recorder's ROUTER socket answers
with the sequence number that it wants next, once everything before that is on the disk.
"""

import struct

# The source's boot id, this message's number, the oldest that it still holds, and whether it is waiting.
ENVELOPE = struct.Struct("<8sII?")
ACKNOWLEDGEMENT = struct.Struct("<I")
