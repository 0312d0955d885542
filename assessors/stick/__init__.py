"""How the pitch stick was worked down the glide path, and the class of pilot that it resembles."""
