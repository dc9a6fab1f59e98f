question: Does the report answer every part of what was asked, in the depth that the request calls for?
levels:
  0: It does not answer what was asked.
  0.3: It answers a side of the request, and leaves out the main part or most parts.
  0.6: It answers the main part, and leaves out or barely touches another that was asked for.
  0.8: It answers every part, one of them more thinly than the request calls for.
  1: It answers every part fully enough that the reader need not ask again.
